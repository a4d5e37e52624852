<?xml version="1.0" encoding="UTF-8"?>
<glassfish-ejb-jar>
  <enterprise-beans>
    <ejb>
      <ejb-name>Bookkeeper</ejb-name>
      <mdb-resource-adapter><resource-adapter-mid>mq</resource-adapter-mid></mdb-resource-adapter>
    </ejb>
    <ejb>
      <ejb-name>Subscriber</ejb-name>
      <mdb-resource-adapter><resource-adapter-mid>mq</resource-adapter-mid></mdb-resource-adapter>
    </ejb>
  </enterprise-beans>
</glassfish-ejb-jar>
